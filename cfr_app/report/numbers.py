"""A report's numbers as a zip: a CSV per item, and the captions and methods as text."""

import io
import zipfile

from cfr_app.report.content import Report, file_stem
from cfr_core.tables import to_csv


def to_zip(report: Report) -> bytes:
    buffer, index = io.BytesIO(), []
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, entry in enumerate(report.entries, 1):
            name = f"{number:02d}"
            if not entry.is_text and not entry.picture:
                name += f"-{file_stem(entry.title)}.csv"
                archive.writestr(name, to_csv(entry.numbers()))
            index.append("\n".join(filter(None, [f"{name}: {entry.title}", entry.caption, entry.footer])))
        paragraphs = [report.title, *index, "Methods", *report.methods(), "References", *report.citations()]
        archive.writestr("methods.txt", "\n\n".join(paragraphs) + "\n")
    return buffer.getvalue()
