"""A file that cannot be read gets a message that names the cause, whatever its line ends."""

import pytest

POD = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n"
CONFLICT = "<<<<<<< HEAD\n{0}\n=======\n{0}\n>>>>>>> main\n"
CAUSES = {
    "value": ("a.yaml", POD + "  namespace: {{ .Release.Namespace }}\n", "helm template"),
    "item": ("a.yaml", POD + "  finalizers:\n  - {{ include \"x\" . }}\n", "helm template"),
    "suffix": ("a.yaml", POD + "  namespace: {{ .Values.a }}-b\n", "helm template"),
    "first-line": ("a.yaml", "{{- if .Values.on }}\n" + POD + "{{- end }}\n", "helm template"),
    "among-keys": ("a.yaml", POD + "  {{- with .Values.labels }}\n  labels: {}\n", "helm template"),
    "below-a-value": ("a.yaml", POD + "    {{ if .Values.a }}\n    labels: {}\n", "helm template"),
    "json-template": ("a.json", '{"kind": {{ .Values.kind }}}', "helm template"),
    "yaml-conflict": ("a.yaml", CONFLICT.format("kind: Pod"), "conflict markers"),
    "json-conflict": ("a.json", "{\n" + CONFLICT.format('"kind": "Pod"') + "}", "conflict markers"),
    "space-that-parses": ("a.yaml", POD + "\xa0\xa0labels: {}\n", "no-break"),
    "space-after-spaces": ("a.yaml", POD + "  \xa0\xa0labels: {}\n", "no-break"),
    "space-after-dash": ("a.yaml", POD + "  finalizers:\n  - \xa0a: b\n", "no-break"),
    "space-alone": ("a.yaml", POD + "\xa0\nspec: {}\n", "no-break"),
    "json-space": ("a.json", '{\n\xa0"kind": "Pod"}', "no-break"),
    "second-line-of-value": ("a.yaml", POD + "   \xa0labels: {}\n", "no-break"),
}


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"], ids=["lf", "crlf", "cr"])
@pytest.mark.parametrize("case", CAUSES)
def test_the_cause_is_named(tronc, case, end):
    name, text, cause = CAUSES[case]
    tronc.write({name: text.replace("\n", end).encode()})
    result = tronc("check", name)
    assert result.returncode == 1 and cause in result.stdout, result.stdout


def test_no_break_spaces_and_braces_inside_text_are_text(tronc):
    notes = '  annotations:\n    a: b\xa0c {{ .D }}\n    e: "\xa0f"\n    g: |\n      \xa0h\n'
    tronc.write({"a.yaml": POD + notes + "spec:\n  containers: [{name: a, image: b}]\n"})
    result = tronc("check", "a.yaml")
    assert result.returncode == 0, result.stdout
