"""What the package declares, against what it holds and imports."""

import os
import re
import subprocess
import sys
from importlib.metadata import packages_distributions

import pytest
from driving import ROOT, run_python
from test_structure import MODULES, imports


def canonical(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def test_every_import_is_declared():
    lines = (ROOT / "requirements.txt").read_text("utf-8")
    declared = {canonical(name) for name in re.findall(r"^([\w.-]+)>=", lines, re.MULTILINE)}
    used = {name.partition(".")[0] for path in MODULES.values() for name in imports(path)}
    outside = used - set(MODULES) - sys.stdlib_module_names - {"distributed"}  # the dask extra
    providers = packages_distributions()
    assert "numba" in outside
    assert [
        name for name in outside if not declared & {canonical(name), *map(canonical, providers[name])}
    ] == []


def test_the_licence_names_every_bundled_notice():
    notices = [path.relative_to(ROOT).as_posix() for path in ROOT.glob("[cs]*/**/data/LICENSE*")]
    assert notices
    assert [notice for notice in notices if notice not in (ROOT / "LICENSE").read_text("utf-8")] == []


def test_the_chemistry_libraries_are_imported_only_when_used(tmp_path):
    run_python(
        "import sys, cfr_core, cfr_app.cli; cfr_core.featurize(['MgB2'], 'hydride')\n"
        "assert not {'pymatgen', 'mendeleev'} & set(sys.modules)",
        cwd=tmp_path,
    )


@pytest.mark.parametrize(("has_folder", "verdict"), [(False, "1 skipped"), (True, "1 error")])
def test_ci_skips_data_tests_only_without_a_data_folder(tmp_path, has_folder, verdict):
    (tests := tmp_path / "checkout/tests").mkdir(parents=True)
    for name in ("conftest.py", "driving.py"):
        (tests / name).write_bytes((ROOT / "tests" / name).read_bytes())
    (tests / "test_data.py").write_text("def test_data(shared_data): assert shared_data.exists()")
    if has_folder:
        (tmp_path / "shared/data").mkdir(parents=True)
    environment = os.environ | {"CI": "true", "TC_EXPLORER_DATA": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tests, env=environment, capture_output=True)
    assert verdict in done.stdout.decode()
