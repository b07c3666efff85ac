"""The JSON report: the fields of an audit, exactly."""

import json

import msgspec

from gpverify.audit.results import Audit


def render(audit: Audit) -> str:
    """Strict JSON in ASCII, so that it survives any terminal, log and file name."""
    fields = json.loads(json.dumps(msgspec.to_builtins(audit)), parse_constant=lambda _: None)
    # A CI runner would obey `##[error]` inside a string, were the report printed to its log.
    return json.dumps(fields, indent=1).replace("##", "#\\u0023") + "\n"
