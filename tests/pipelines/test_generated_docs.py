"""The pages that repeat the product stay in step with it."""

import re

from support import CONFIGS, ROOT


def test_the_stage_reference_is_what_the_plugins_declare(wavefuse):
    assert (ROOT / "docs/stages.md").read_text() == wavefuse("stages", "--markdown").stdout


def test_the_cookbook_shows_the_configs_as_they_are():
    page = (ROOT / "docs/cookbook.md").read_text()
    shown = re.findall(r"```yaml\n(.*?)```\n\n```sh\nwavefuse run configs/(\S+)", page, re.DOTALL)
    assert len(shown) == 24
    for text, name in shown:
        assert text == (CONFIGS / name).read_text()
