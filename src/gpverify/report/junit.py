"""The JUnit report: a suite for each file and a case for each step."""

from collections import Counter, defaultdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from gpverify.audit import policy
from gpverify.audit.results import PASSING, Audit
from gpverify.errors import Location
from gpverify.report import phrases
from gpverify.report.phrases import inert

_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def _class_name(path: str) -> str:
    """`docs.notes_md` for docs/notes.md, since Jenkins takes the last dot to end the package."""
    return path.replace(".", "_").strip("/").replace("/", ".")


def render(audit: Audit) -> str:
    """Steps that fail the run are failures, input errors are errors, and the unchecked skip."""
    suites: dict[str, list[Element]] = defaultdict(list)
    names: Counter[tuple[str, str]] = Counter()

    def case(location: Location, name: str) -> Element:
        path, name = inert(location.path), inert(name)
        group, line = _class_name(path), str(location.line)
        names[group, name] += 1
        if names[group, name] > 1:
            name = f"{name} [{names[group, name]}]"
        element = Element("testcase", classname=group, name=name, file=path, line=line)
        suites[path].append(element)
        return element

    def mark(element: Element, tag: str, kind: str, message: str, body: str = "") -> None:
        SubElement(element, tag, type=kind, message=inert(message)).text = body or inert(message)

    for problem in audit.errors:
        message = f"{phrases.place(problem.location)}: {problem.message}"
        mark(case(problem.location, "input error"), "error", "input", message)
    fails = policy.failing(audit)
    worse = {(one.location, one.now): one for one in audit.regressions or ()}
    for step in audit.steps:
        element = case(
            step.location, phrases.label(step) or phrases.clip(phrases.statement(step), 100)
        )
        regression = worse.get((step.location, step.verdict))
        standing = phrases.change(regression) if regression else step.standing
        message = f"{standing}: {step.reason}"
        body = f"{inert(phrases.heading(step))}\n{phrases.account(step)}"
        if fails(step):
            mark(element, "failure", step.verdict, message, body)
        elif step.verdict in PASSING:
            output = "; ".join(filter(None, [message, step.disagreement]))
            SubElement(element, "system-out").text = inert(output)
        else:
            mark(element, "skipped", step.verdict, message, body)
    for gone in audit.regressions or ():
        if gone.now is None:
            mark(case(gone.location, gone.label), "failure", "baseline", phrases.change(gone))
    if audit.exit_code == 3 and not any(map(fails, audit.steps)):
        mark(case(Location("gpverify", 0), "audit"), "failure", "empty", phrases.outcome(audit))

    root = Element("testsuites", name="gpverify")
    for path, cases in suites.items():
        SubElement(root, "testsuite", name=path).extend(cases)
    for group in (root, *root):
        tags = Counter(element.tag for element in group.iter())
        for attribute, tag in _TOTALS.items():
            group.set(attribute, str(tags[tag]))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'
