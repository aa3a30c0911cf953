# yaml-language-server: $schema=../policy.schema.json
# SR-01: what wrecks a machine. It holds inside ssh, docker exec and kubectl exec too.
version: 1
blocks:
  - id: sr01-rm-root
    runtime: true
    program: rm
    flags: [-r, -R, --recursive]
    paths: "{roots}"
    message: This would wipe a system folder or a home folder.
    instead: name the files or the subfolder that you mean
    examples:
      blocks: [rm -rf /, rm -r /etc/*]
      allows: [rm -rf /var/tmp/job, rm -rf ~/.cache/pip]

  - id: sr01-rm-every-file
    runtime: true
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
    runtime: true
    runtime_programs: rm
    program: [rm, chmod, chown, chgrp]
    flags: --no-preserve-root
    message: --no-preserve-root has one use, which is to wreck the whole system.
    instead: name the files or the subfolder that you mean
    examples:
      blocks: rm -rf --no-preserve-root x
      allows: rm -rf --preserve-root x

  - id: sr01-find-delete
    runtime: true
    program: find
    removes: "{roots}"
    message: This would wipe a system folder or a home folder.
    instead: start from the subfolder that you mean, or put a test such as -name before -delete
    examples:
      blocks: find / -delete
      allows: find / -name '*.old' -delete

  - id: sr01-trash-root
    runtime: true
    # Our own trash refuses a root by itself.
    runtime_programs: [trash, trash-put]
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
    # Builds make file systems in image files, so at run time this rule judges mkfs, and not the one above.
    runtime: true
    runtime_programs: [dd, dcfldd, dc3dd, ddrescue, shred, wipefs, blkdiscard, sgdisk, mkswap, mke2fs, mkdosfs, mkntfs,
      mkfs, mkfs.btrfs, mkfs.exfat, mkfs.ext2, mkfs.ext3, mkfs.ext4, mkfs.f2fs, mkfs.fat, mkfs.msdos, mkfs.ntfs, mkfs.vfat,
      mkfs.xfs, newfs, newfs_apfs, newfs_exfat, newfs_hfs, newfs_msdos]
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
