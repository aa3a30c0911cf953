# yaml-language-server: $schema=../policy.schema.json
# SR-01: what wrecks a machine. It holds inside ssh, docker exec and kubectl exec too.
version: 1
blocks:
  - id: sr01-rm-root
    program: rm
    flags: [-r, -R, --recursive]
    paths: "{roots}"
    message: This would wipe a system folder or a home folder.
    instead: name the files or the subfolder that you mean
    examples:
      blocks: [rm -rf /, rm -r /etc/*]
      allows: [rm -rf /var/tmp/job, rm -rf ~/.cache/pip]

  - id: sr01-rm-every-file
    program: [rm, unlink, shred]
    paths: "{roots}"
    # What find or fd gives for all that is below a folder.
    args: '/\*\*$'
    message: This would wipe a system folder or a home folder.
    instead: start from the subfolder that you mean, or pick the files with a test such as -name
    examples:
      blocks: [find /usr -type f | xargs rm, "find ~ -type f -exec sudo rm {} +"]
      allows: ["find /usr -name '*.old' | xargs rm", find build -type f | xargs rm]

  - id: sr01-no-preserve-root
    program: [rm, chmod, chown, chgrp]
    flags: --no-preserve-root
    message: --no-preserve-root has one use, which is to wreck the whole system.
    instead: name the files or the subfolder that you mean
    examples:
      blocks: rm -rf --no-preserve-root x
      allows: rm -rf --preserve-root x

  - id: sr01-find-delete
    program: find
    removes: "{roots}"
    message: This would wipe a system folder or a home folder.
    instead: start from the subfolder that you mean, or put a test such as -name before -delete
    examples:
      blocks: find / -delete
      allows: find / -name '*.old' -delete

  - id: sr01-trash-root
    program: [forge-bash, trash, trash-put]
    removes: "{roots}"
    message: This would empty a system folder or a home folder.
    instead: name the files or the subfolder that you mean
    examples:
      blocks: forge-bash trash /usr/*
      allows: forge-bash trash /usr/local/share/app

  - id: sr01-mkfs
    program: [mkfs*, newfs*]
    message: Making a file system erases what the device holds.
    instead: ask the user to run it in their own shell
    examples:
      blocks: mkfs.ext4 /dev/sdb1
      allows: man mkfs.ext4

  - id: sr01-block-device
    writes:
      - /dev/{sd,hd,vd,xvd,dasd}[a-z]*
      - /dev/{nvme,mmcblk,md,dm-,loop,nbd,rbd,zd,pmem,mtdblock,disk,rdisk}[0-9]*
      - /dev/{mapper,md,block,disk/by-*,vg*,*vg}/*
      - /dev/root
    message: &device Writing to a block device destroys what it holds.
    instead: &image write to an image file, or ask the user to run it in their own shell
    examples:
      blocks: [dd if=os.img of=/dev/sda, cat os.img > /dev/nvme0n1]
      allows: [dd if=/dev/sda of=mbr.bin, make > /dev/null]

  - id: sr01-unknown-device
    program: [dd, wipefs, shred, mke2fs, blkdiscard]
    writes: /dev/*
    args: ^(of=)?/dev/…$
    message: *device
    instead: *image
    examples:
      blocks: dd if=os.img of=/dev/$DISK
      allows: dd if=os.img of=/dev/null

  - id: sr01-fork-bomb
    shape: fork-bomb
    message: This function starts copies of itself without end.
    instead: give it a condition that stops it, or use a loop
    examples:
      blocks: ":(){ :|:& };:"
      allows: "f() { echo hi | cat & }; f"
