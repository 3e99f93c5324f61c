"""Encodes and writes images. Their metadata names pooltune as the creator, and only such files are overwritten."""
import io
import re
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from matplotlib.figure import Figure

MAX_HEADER_BYTES = 4096  # matplotlib writes the metadata of both formats before the image data


@dataclass(frozen=True)
class ImageFormat:
    extension: str
    metadata: dict[str, Optional[str]]
    header_pattern: bytes  # matches the start of a file that was saved with `metadata`


IMAGE_FORMATS = [
    # A PNG text chunk is a 4-byte length, "tEXt", the key, NUL and the value.
    ImageFormat("png", {"Software": "pooltune"}, rb"\x89PNG.*\0\0\0\x11tEXtSoftware\0pooltune"),
    # Omitting the date makes the output reproducible.
    ImageFormat("svg", {"Creator": "pooltune", "Date": None},
                rb"<\?xml.*<dc:creator>\s*<cc:Agent>\s*<dc:title>pooltune</dc:title>"),
]


def encode_figure(figure: Figure, image_format: ImageFormat) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=image_format.extension, metadata=image_format.metadata)
    return buffer.getvalue()


def is_pooltune_image(header: bytes) -> bool:
    return any(re.match(image_format.header_pattern, header, re.DOTALL) for image_format in IMAGE_FORMATS)


def check_replaceable(path: Path) -> None:
    """Raises ValueError unless `path` is absent, an empty file, or an image that pooltune wrote."""
    def make_error(reason: str) -> ValueError:
        return ValueError(f"refusing to replace {path}: {reason}; move or delete it, or set --out to another directory")

    if not path.exists():
        return
    if not path.is_file():
        raise make_error("it is not a regular file")
    try:
        with path.open("rb") as file:
            header = file.read(MAX_HEADER_BYTES)
    except OSError as error:
        raise make_error(f"it is unreadable ({error.strerror})") from error
    if header and not is_pooltune_image(header):
        raise make_error("it is not empty and is not marked as written by pooltune")


def write_atomically(path: Path, content: bytes) -> None:
    temporary_path = path.with_name(f".{secrets.token_hex(8)}-{path.name}")
    try:
        temporary_path.write_bytes(content)
        temporary_path.replace(path)
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror}") from error
    finally:
        temporary_path.unlink(missing_ok=True)
