"""The Chinese catalogue against the strings that lupdate finds in today's source."""

import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
CATALOGUE = ROOT / "translations/tilescope_zh_CN.ts"


def messages(path):
    return {
        (context.findtext("name"), message.findtext("source")): message.find("translation")
        for context in ElementTree.parse(path).iter("context")
        for message in context.iter("message")
    }


def test_every_string_is_translated_and_none_is_left_over(tmp_path):
    fresh = shutil.copy(CATALOGUE, tmp_path)
    subprocess.run([ROOT / "scripts/update-translations", fresh], check=True)
    assert messages(fresh).keys() == messages(CATALOGUE).keys()
    assert [
        key for key, translation in messages(fresh).items() if translation.get("type") or not translation.text
    ] == []


def test_translations_keep_their_placeholders():
    for (_, source), translation in messages(CATALOGUE).items():
        assert set(re.findall(r"%\d+", source)) == set(re.findall(r"%\d+", translation.text)), source
