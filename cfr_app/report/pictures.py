"""A user's own pictures, made fit for a slide."""

import io

import numpy as np
from PIL import Image, ImageFile, ImageOps

from cfr_core.errors import InputError

_FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP")
_MAX_PIXELS, _LONGEST_SIDE = 80_000_000, 2600
PICTURE_HELP = "PNG, JPEG, TIFF, GIF, BMP or WebP, up to 80 megapixels."


def open_picture(content: bytes) -> ImageFile.ImageFile:
    try:
        picture = Image.open(io.BytesIO(content), formats=_FORMATS)
        if picture.width * picture.height <= _MAX_PIXELS:
            picture.load()
            return picture
    except Image.DecompressionBombError:
        pass
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"This picture is damaged or of another kind. Use {PICTURE_HELP}") from error
    raise InputError(f"This picture is too large. Use {PICTURE_HELP}")


def slide_picture(content: bytes) -> bytes:
    """Upright, on white and no larger than a slide needs, without the camera's record of place and time."""
    original = open_picture(content)
    picture = ImageOps.exif_transpose(original)
    if picture.mode[0] in "IF":  # a microscope's 16 or 32 bits, which Pillow would clip to white
        values = np.nan_to_num(np.asarray(picture, np.float32))
        picture = Image.fromarray(np.uint8(255 * (values - values.min()) / (np.ptp(values) or 1)))
    picture = picture.convert("RGBA")
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    sheet = Image.new("RGB", picture.size, "white")
    sheet.paste(picture, mask=picture)
    buffer = io.BytesIO()
    sheet.save(buffer, "JPEG" if original.format in ("JPEG", "MPO") else "PNG", quality=92)
    return buffer.getvalue()
