"""The registry by itself, with hooks that are not fairtwin's."""

import sys
from types import SimpleNamespace

import pluggy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairtwin_registry import Catalogue, Entry, Failure, InputError, Plugin, did_you_mean, discover

SPECS = SimpleNamespace(toy_shapes=pluggy.HookspecMarker("toy")(lambda: None))
WORKS = "import pluggy\ntoy_shapes = pluggy.HookimplMarker('toy')(lambda: [int, str])\n"
ACME, RIVAL = Plugin("shapes", "acme-shapes", "1"), Plugin("shapes", "rival", "2")


@pytest.fixture
def discovered(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def lay_out(disabled=(), **modules):
        for name, code in modules.items():
            (about := tmp_path / f"{name}-1.dist-info").mkdir()
            (about / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
            (about / "entry_points.txt").write_text(f"[toy]\nshapes = {name}\n")
            (tmp_path / f"{name}.py").write_text(code)
        found = discover("toy", SPECS, 1, disabled)
        for name in modules:
            sys.modules.pop(name, None)
        return found

    return lay_out


def test_a_failure_stops_no_other_plugin_even_of_the_same_name(discovered):
    found = discovered(toy_a="raise ValueError('two\\nlines')", toy_b=WORKS, toy_c=WORKS, toy_d="")
    assert {plugin.package: hooks for plugin, hooks in found.loaded.items()} == {
        name: {"toy_shapes": [int, str]} for name in ("toy_b", "toy_c")
    }
    assert [failure.cause.partition(";")[0] for failure in found.failures] == [
        "ValueError: two lines",
        "toy_d implements no hook",
    ]


def test_what_a_plugin_prints_stays_out_of_standard_output(discovered, capsys):
    discovered(toy_a=WORKS + "print('hello')")
    assert tuple(capsys.readouterr()) == ("", "hello\n")


def test_a_plugin_that_is_switched_off_is_never_imported(discovered):
    found = discovered(["Toy-A"], toy_a="1 / 0")
    assert (found.failures, [plugin.package for plugin in found.switched_off]) == ([], ["toy_a"])


def test_a_name_that_is_claimed_twice_is_found_only_with_its_package():
    catalogue = Catalogue([Entry("shape", "disc", 1, ACME), Entry("shape", "disc", 2, RIVAL)])
    assert [catalogue.find(["shape"], name).component for name in ("acme_shapes:disc", "rival:disc")] == [1, 2]
    with pytest.raises(InputError, match="ask for acme-shapes:disc or rival:disc"):
        catalogue.find(["shape"], "disc")


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("stargan", "it comes with the package fairtwin-stargan, which is not installed"),
        ("nn", r"\(fairtwin-faiss 1\) failed to load: no FAISS"),
        ("dsc", "did you mean 'disc'"),
        ("acme:disc", "did you mean 'acme-shapes:disc'"),
        ("red", "that is the name of a colour"),
    ],
)
def test_a_missing_name_comes_with_a_way_forward(name, hint):
    entries = [Entry("shape", "disc", 1, ACME), Entry("colour", "red", 2, ACME)]
    with pytest.raises(InputError, match=hint):
        Catalogue(entries, [Failure(Plugin("faiss", "fairtwin-faiss", "1"), "no FAISS")]).find(["shape"], name)


@given(st.text("abcdefgh", min_size=4, max_size=12))
def test_a_name_with_one_letter_lost_is_recognised(name):
    assert did_you_mean(name[1:].upper(), ["xyz", name]) == f"did you mean {name!r}?"
