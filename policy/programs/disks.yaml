# yaml-language-server: $schema=../programs.schema.json
# Programs that write to a disk as a whole.
version: 1
programs:
  dd:
    aliases: gdd
    also: [dcfldd, dc3dd, sg_dd]
    writes: {prefix: of=}
    reads: {prefix: if=}
    examples: {command: dd if=a of=b bs=1M, writes: b, reads: a}
  ddrescue:
    valued: [-a, --min-read-rate, -b, --sector-size, -c, --cluster-size, -e, -E, -F, -H, -i, --input-position, -K,
      --skip-size, -m, --domain-mapfile, -o, --output-position, -r, --retry-passes, -s, --size, -T, --timeout, -x, -X, -Z]
    writes: rest
    reads: first
    examples: {command: ddrescue -r 3 a b, writes: b}
  pv:
    writes: {value: [-o, --output]}
    reads: all
    examples: {command: pv -o b a, writes: b, reads: a}
  ntfsclone:
    also: [partclone.btrfs, partclone.dd, partclone.ext4, partclone.fat, partclone.ntfs, partclone.restore, partclone.xfs]
    writes: {value: [-o, --output, -O, --overwrite]}
    examples: {command: ntfsclone --overwrite b a, writes: b}
  e2image:
    valued: [-b, -B, -o, -O]
    switches: [-a, -c, -f, -n, -p, -Q, -r, -s]
    writes: [{operands: rest, unless: -I}, {operands: first, when: -I}]
    examples: [{command: e2image -ra a b, writes: b}, {command: e2image -I a b, writes: a}]
  mkfs:
    also: [mkfs.btrfs, mkfs.exfat, mkfs.f2fs, mkfs.fat, mkfs.msdos, mkfs.ntfs, mkfs.vfat, newfs, newfs_apfs, newfs_exfat,
      newfs_hfs, newfs_msdos, mkswap, mkdosfs, mkntfs, mkexfatfs, mkudffs, make-bcache, blkdiscard, nwipe, wipe, scrub,
      sg_format, sg_sanitize, sg_unmap, flash_erase, cgdisk]
    writes: all
    examples: {command: mkfs.btrfs disk.img, writes: disk.img}
  mke2fs:
    also: [mkfs.ext2, mkfs.ext3, mkfs.ext4]
    valued: [-b, -C, -d, -e, -E, -g, -G, -i, -I, -J, -l, -L, -m, -M, -N, -o, -O, -r, -t, -T, -U, -z]
    inert: [-n, -V]
    writes: all
    examples: [{command: mke2fs -Lnew disk.img, writes: disk.img}, {command: mke2fs -n disk.img, writes: []}]
  mkfs.xfs:
    valued: [-b, -c, -d, -i, -l, -L, -m, -n, -p, -r, -s]
    inert: [-N, -V]
    writes: all
    examples: [{command: mkfs.xfs -L a disk.img, writes: disk.img}, {command: mkfs.xfs -N disk.img, writes: []}]
  bcachefs:
    also: [integritysetup, blkzone]
    subcommands:
      format: {writes: all}
      reset: {writes: all}
    examples: [{command: bcachefs format disk.img, writes: disk.img}, {command: blkzone report disk.img, writes: []}]
  wipefs:
    style: getopt
    valued: [-o, --offset, -t, --types, -O, --output]
    inert: [-n, --no-act]
    writes: {when: [-a, --all, -o, --offset]}
    examples: [{command: wipefs -a disk.img, writes: disk.img}, {command: wipefs disk.img, writes: []}]
  fdisk:
    also: gdisk
    style: getopt
    valued: [-b, -C, -H, -o, --output, -S, -t, --type, -w, --wipe, -W]
    attached: [-c, -L, -u]
    # On macOS, -d prints the table.
    writes: {unless: [-l, --list, -x, --list-details, -s, --getsz, -d]}
    examples: [{command: fdisk disk.img, writes: disk.img}, {command: fdisk -l disk.img, writes: []}]
  cfdisk:
    attached: -L
    writes: {unless: [-r, --read-only]}
    examples: [{command: cfdisk disk.img, writes: disk.img}, {command: cfdisk -r disk.img, writes: []}]
  sfdisk:
    style: getopt
    valued: [-N, --partno, -X, --label, -Y, -o, --output, -O, --backup-file, -w, --wipe, -W, -u, --unit, --relocate]
    switches: [--delete, -a, --append, -f, --force, -q, --quiet]
    inert: [-n, --no-act]
    writes:
      operands: first
      unless: [-l, --list, -F, --list-free, -d, --dump, -J, --json, -s, --show-size, -g, --show-geometry, -V, --verify,
        -B, --backup-pt-sectors, --part-type, --part-uuid, --part-label, --part-attrs, --disk-id]
    examples: [{command: sfdisk --delete disk.img 1, writes: disk.img}, {command: sfdisk -d disk.img, writes: []}]
  sgdisk:
    inert: [-P, --pretend]
    valued: [-a, -A, -b, --backup, -i, --info, -d, --delete, -n, --new, -N, -t, --typecode, -T, -c, --change-name, -j, -l,
      --load-backup, -u, -U]
    writes:
      - when: [-Z, --zap-all, -z, --zap, -o, --clear, -d, --delete, -n, --new, -N, --largest-new, -t, --typecode, -c,
          --change-name, -l, --load-backup, -g, --mbrtogpt, -m, --gpttombr, -h, --hybrid, -G, --randomize-guids, -e,
          --move-second-header, -r, --transpose, -s, --sort, -S, --resize-table, -u, --partition-guid, -U, --disk-guid,
          -j, --adjust-main-table, -T, --transform-bsd]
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
        --repair-sector, --make-bad-sector, --set-sector-size, --dco-restore, --sanitize-block-erase,
        --sanitize-crypto-scramble, --sanitize-overwrite]
    examples: {command: hdparm -I disk.img, writes: []}
  nvme:
    subcommands:
      format: {aliases: [sanitize, write, write-zeroes, write-uncor, dsm, delete-ns], inert: -h, writes: first}
    examples: [{command: nvme format disk.img, writes: disk.img}, {command: nvme smart-log disk.img, writes: []}]
  cryptsetup:
    valued: [-d, --key-file, --header, -M, --type, -c, --cipher, -h, --hash, -s, --key-size]
    switches: [-q, --batch-mode, -y, -v]
    subcommands:
      luksFormat:
        aliases: [erase, luksErase, reencrypt, luksHeaderRestore, luksKillSlot, luksRemoveKey]
        inert: --test-args
        writes: first
    examples: [{command: cryptsetup -q luksFormat disk.img key, writes: disk.img}, {command: cryptsetup luksDump a, writes: []}]
  pvcreate:
    also: [pvremove, vgcreate, vgextend, vgremove, lvremove, lvreduce]
    inert: [-t, --test, -h]
    writes: all
    examples: [{command: pvcreate -ff disk.img, writes: disk.img}, {command: pvcreate -t disk.img, writes: []}]
  mdadm:
    writes: {when: [--zero-superblock, -C, --create, -B, --build, --add, --add-spare]}
    examples: [{command: mdadm --zero-superblock disk.img, writes: disk.img}, {command: mdadm -E disk.img, writes: []}]
  zpool:
    subcommands:
      create: {valued: [-o, -O, -m, -R], inert: -n, writes: rest}
      add: {aliases: [attach, replace], valued: -o, inert: -n, writes: rest}
      labelclear: {writes: all}
    examples: {command: zpool create tank disk.img, writes: disk.img}
  btrfs:
    subcommands:
      device: {subcommands: {add: {writes: sources}}}
    examples: {command: btrfs device add disk.img /mnt/a, writes: disk.img}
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
