"""The JSON report: the fields of an audit, but for the text of its documents."""

import json
from dataclasses import replace

import msgspec

from gpverify.audit.results import Audit


def render(audit: Audit) -> str:
    """Strict JSON in ASCII, so that it survives any terminal, log and file name."""
    audit = replace(audit, files=tuple(replace(file, sheets=()) for file in audit.files))
    fields = json.loads(json.dumps(msgspec.to_builtins(audit)), parse_constant=lambda _: None)
    for file in fields["files"]:
        del file["sheets"]
    # A CI runner would obey `##[error]` inside a string, were the report printed to its log.
    return json.dumps(fields, indent=1).replace("##", "#\\u0023") + "\n"
