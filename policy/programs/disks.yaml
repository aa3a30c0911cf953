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
      mkfs.xfs, newfs, newfs_apfs, newfs_exfat, newfs_hfs, newfs_msdos, mkswap, mkdosfs, mkntfs, blkdiscard]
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
  sgdisk:
    inert: [-P, --pretend]
    writes: {when: [-Z, --zap-all, -z, --zap, -o, --clear]}
    examples: {command: sgdisk -Z disk.img, writes: disk.img}
