"""Makes a guest's kernel, initramfs and disk from Debian 12's packages. What is downloaded stays in target/ for the next run."""

import os
import shutil
import subprocess
from pathlib import Path

TARGET = Path(__file__).resolve().parent / "target"
KERNELS = {"arm64": "linux-image-arm64", "amd64": "linux-image-amd64", "armhf": "linux-image-armmp-lpae"}
MODULES = "virtio_pci virtio_blk virtio_console crc32c_generic ext4 xhci-pci ftdi_sio vcan can-raw".split()


def run(*command, **options):
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def bootstrap(architecture, variant, packages):
    """A fresh copy of a root folder. Its files are hard links into the cache, so replace them and never edit them."""
    cached = TARGET / f"{architecture}-{variant}"
    if not cached.exists():
        partial = TARGET / f"{cached.name}.partial"
        shutil.rmtree(partial, ignore_errors=True)
        TARGET.mkdir(exist_ok=True)
        include = ",".join([KERNELS[architecture], "busybox-static", *packages])
        options = [f"--architectures={architecture}", f"--variant={variant}", f"--include={include}", "--skip=check/qemu"]
        # A namespace of its own takes the mounts away even if this is killed. INITRD spares Debian's initramfs.
        run("unshare", "-m", "mmdebstrap", *options, "bookworm", partial, env={**os.environ, "INITRD": "No"})
        partial.rename(cached)
    root = TARGET / f"{cached.name}.run" / "root"
    shutil.rmtree(root.parent, ignore_errors=True)
    root.parent.mkdir()
    run("cp", "-al", cached, root)
    return root


def write(path, text, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(text)
    path.chmod(mode)


def pack(root, init):
    """Returns QEMU's options for booting the root folder into a program."""
    kernel = next((root / "boot").glob("vmlinuz-*"))
    version = kernel.name.removeprefix("vmlinuz-")
    if not (root / "lib/modules" / version / "modules.dep").exists():
        run("depmod", "-b", root, version)
    needed = run("modprobe", "-d", root, "-S", version, "--show-depends", "-a", *MODULES).splitlines()
    modules = dict.fromkeys(Path(line.split()[1]) for line in needed if line.startswith("insmod"))

    early = root.parent / "initramfs"
    for folder in ("dev", "new"):
        (early / folder).mkdir(parents=True)
    for file in (root / "bin/busybox", *modules):
        shutil.copy(file, early)
    steps = [
        *(f"insmod /{module.name}" for module in modules),
        "mount -t devtmpfs dev /dev",
        "mount -t ext4 /dev/vda /new",
        "mount --move /dev /new/dev",
    ]
    script = "".join(f"/busybox {step}\n" for step in steps)
    write(early / "init", f"#!/busybox sh\n{script}exec /busybox switch_root /new {init}\n", 0o755)
    run("sh", "-c", "find . | cpio --quiet -o -H newc >../initrd", cwd=early)

    # The initramfs has loaded all that the guest needs.
    shutil.rmtree(root / "lib/modules")
    disk = root.parent / "disk"
    run("mke2fs", "-q", "-t", "ext4", "-d", root, disk, "2G")
    return ["-kernel", kernel, "-initrd", root.parent / "initrd", "-drive", f"file={disk},format=raw,if=virtio,cache=unsafe"]
