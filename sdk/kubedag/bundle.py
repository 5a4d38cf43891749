"""A project's code as one tar.gz file, named by its hash."""

import io
import os
import tarfile
import zlib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from kubedag_core import limits
from kubedag_core.bundle_records import digest_of
from kubedag_core.model import Invalid

UNPACKED_BYTES = 16 * limits.BUNDLE_BYTES
_GZIP = 31  # zlib's own gzip header has no time or name in it


def pack(files: Mapping[str, Path]) -> bytes:
    """The same names and contents always give the same bytes."""
    sizes = {name: path.stat().st_size for name, path in files.items()}
    if sum(sizes.values()) <= UNPACKED_BYTES:
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for name in sorted(files):
                content, member = files[name].read_bytes(), tarfile.TarInfo(name)
                member.size, member.mode = len(content), 0o755 if files[name].stat().st_mode & 0o100 else 0o644
                tar.addfile(member, io.BytesIO(content))
        if len(data := zlib.compress(archive.getvalue(), wbits=_GZIP)) <= limits.BUNDLE_BYTES:
            return data
    largest = ", ".join(
        f"{name} ({sizes[name] // limits.KIB} KiB)" for name in sorted(sizes, key=lambda n: -sizes[n])[:3]
    )
    raise Invalid(
        f"the code is over the limit of {limits.BUNDLE_BYTES // limits.MIB} MiB compressed. The largest files are "
        f"{largest}; list data under `exclude` in kubedag.yaml, and put it in the image or on a volume"
    )


def unpack(data: bytes, digest: str, home: Path) -> None:
    if not digest_of(data).startswith(digest):
        raise Invalid(f"the code bundle does not match its digest {digest[:20]}; deploy the DAG again")
    inflater = zlib.decompressobj(_GZIP)
    archive = inflater.decompress(data, 2 * UNPACKED_BYTES)
    if not inflater.eof:
        raise Invalid("the code bundle is cut short, or too large to unpack")
    # On a workspace, several pods unpack into one folder at once. None may see a half-written file.
    suffix = f".{os.urandom(4).hex()}"
    with tarfile.open(fileobj=io.BytesIO(archive), mode="r:") as tar:
        for member in tar:
            name = PurePosixPath(member.name)
            if not member.isreg() or name.is_absolute() or ".." in name.parts:
                raise Invalid(f"the code bundle holds {member.name!r}, which is not a plain file inside the project")
            target = os.path.join(home, name)
            os.makedirs(os.path.dirname(target), exist_ok=True)
            with open(os.open(target + suffix, os.O_WRONLY | os.O_CREAT, member.mode & 0o777), "wb") as file:
                file.write(archive[member.offset_data : member.offset_data + member.size])
            os.replace(target + suffix, target)
