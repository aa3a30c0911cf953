# yaml-language-server: $schema=../programs.schema.json
# Programs that write to a disk as a whole.
version: 1
programs:
  dd:
    aliases: gdd
    also: [dcfldd, dc3dd]
    writes: {prefix: of=}
    reads: {prefix: if=}
    examples: {command: dd if=a of=b bs=1M, writes: b, reads: a}
  ddrescue:
    valued: [-b, -c, -i, -o, -r, -s]
    writes: rest
    reads: first
    examples: {command: ddrescue -r 3 a b, writes: b}
  mkfs:
    also: [mkfs.btrfs, mkfs.exfat, mkfs.ext2, mkfs.ext3, mkfs.ext4, mkfs.f2fs, mkfs.fat, mkfs.msdos, mkfs.ntfs, mkfs.vfat,
      mkfs.xfs, newfs, newfs_apfs, newfs_exfat, newfs_hfs, newfs_msdos, mkswap, mkdosfs, mkntfs, blkdiscard,
      mkexfatfs, mkudffs, make-bcache, nwipe, wipe, scrub, sg_format, sg_sanitize, cfdisk, cgdisk]
    writes: all
    examples: {command: mkfs.ext4 disk.img, writes: disk.img}
  mke2fs:
    inert: -n
    writes: all
    examples: [{command: mke2fs disk.img, writes: disk.img}, {command: mke2fs -n disk.img, writes: []}]
  wipefs:
    style: getopt
    valued: [-o, --offset, -t, --types, -O, --output]
    inert: [-n, --no-act]
    writes: {when: [-a, --all, -o, --offset]}
    examples: [{command: wipefs -a disk.img, writes: disk.img}, {command: wipefs disk.img, writes: []}]
  fdisk:
    also: gdisk
    style: getopt
    writes: {unless: [-l, --list, -x, --list-details, -s, --getsz, -d]}
    examples: [{command: fdisk disk.img, writes: disk.img}, {command: fdisk -l disk.img, writes: []}]
  sfdisk:
    style: getopt
    valued: [-N, --partno, -X, --label, -o, --output, -w, --wipe, -u, --unit]
    switches: [--delete, -a, --append, -f, --force, -q, --quiet]
    inert: [-n, --no-act]
    writes:
      operands: first
      unless: [-l, --list, -F, --list-free, -d, --dump, -J, --json, -s, --show-size, -g, --show-geometry, -V, --verify,
        -B, --backup-pt-sectors, --part-type, --part-uuid, --part-label, --part-attrs, --disk-id]
    examples: [{command: sfdisk --delete disk.img 1, writes: disk.img}, {command: sfdisk -d disk.img, writes: []}]
  sgdisk:
    inert: [-P, --pretend]
    valued: [-b, --backup, -i, --info, -d, --delete, -n, --new, -t, --typecode, -c, --change-name, -l, --load-backup]
    writes:
      - when: [-Z, --zap-all, -z, --zap, -o, --clear, -d, --delete, -n, --new, -N, --largest-new, -t, --typecode, -c,
          --change-name, -l, --load-backup, -g, --mbrtogpt, -m, --gpttombr, -h, --hybrid, -G, --randomize-guids, -e,
          --move-second-header, -r, --transpose, -s, --sort, -S, --resize-table, -u, --partition-guid, -U, --disk-guid]
      - value: [-R, --replicate]
    examples: [{command: sgdisk -d 1 disk.img, writes: disk.img}, {command: sgdisk -p disk.img, writes: []}]
  gpt:
    switches: [-r, -v, -f]
    subcommands:
      destroy: {aliases: [create, add, remove], writes: all}
    examples: {command: gpt destroy disk.img, writes: disk.img}
  badblocks:
    valued: [-b, -c, -d, -e, -i, -p, -t]
    writes: [{operands: first, when: -w}, {value: -o}]
    examples: [{command: badblocks -wsv disk.img, writes: disk.img}, {command: badblocks -v disk.img, writes: []}]
  hdparm:
    writes:
      when: [--security-erase, --security-erase-enhanced, --trim-sector-ranges, --trim-sector-ranges-stdin, --write-sector,
        --make-bad-sector, --sanitize-block-erase, --sanitize-crypto-scramble, --sanitize-overwrite]
    examples: {command: hdparm -I disk.img, writes: []}
  nvme:
    subcommands:
      format: {aliases: [sanitize, write, write-zeroes, write-uncor, delete-ns], inert: -h, writes: first}
    examples: [{command: nvme format disk.img, writes: disk.img}, {command: nvme smart-log disk.img, writes: []}]
  cryptsetup:
    valued: [-d, --key-file, --header, -M, --type, -c, --cipher, -s, --key-size]
    switches: [-q, --batch-mode, -y, -v]
    subcommands:
      luksFormat:
        aliases: [erase, luksErase, reencrypt, luksHeaderRestore, luksKillSlot]
        inert: --test-args
        writes: first
    examples: [{command: cryptsetup -q luksFormat disk.img key, writes: disk.img}, {command: cryptsetup luksDump a, writes: []}]
  pvcreate:
    also: [pvremove, vgcreate, lvremove]
    inert: [-t, --test]
    writes: all
    examples: [{command: pvcreate -ff disk.img, writes: disk.img}, {command: pvcreate -t disk.img, writes: []}]
  mdadm:
    writes: {when: [--zero-superblock, -C, --create, -B, --build]}
    examples: [{command: mdadm --zero-superblock disk.img, writes: disk.img}, {command: mdadm -E disk.img, writes: []}]
  zpool:
    subcommands:
      create: {valued: [-o, -O, -m, -R], inert: -n, writes: rest}
      labelclear: {writes: all}
    examples: {command: zpool create tank disk.img, writes: disk.img}
  qemu-img:
    subcommands:
      convert:
        valued: [-f, -O, -o, -t, -T, -B, -F, -l, -S, -r, -m]
        switches: [-c, -C, -n, -p, -q, -U, -W]
        writes: destination
      create: {valued: [-f, -b, -F, -o], writes: first}
      dd: {writes: {prefix: of=}}
    examples: {command: qemu-img create -f raw disk.img 1G, writes: disk.img}
  bmaptool:
    subcommands:
      copy: {valued: --bmap, writes: rest}
    examples: {command: bmaptool copy os.img disk.img, writes: disk.img}
  asr:
    subcommands:
      restore: {valued: [-s, --source], writes: {value: [-t, --target]}}
    examples: {command: asr restore --source a.dmg --target disk.img --erase, writes: disk.img}
  parted: {style: getopt, valued: [-a, --align], switches: [-s, --script, -m, --machine, -j, --json, -f, --fix], inert: [-l, --list, -h]}
