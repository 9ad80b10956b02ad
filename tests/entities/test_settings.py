import pytest

from corrigo import CorrigoError, Role, Settings


def test_a_written_file_reads_back_equal(tmp_path):
    settings = Settings({'Prénom "usuel"': Role.NAME, "home.city": Role.TEXT}, "paper", 7, "key")
    settings.write(tmp_path / "settings.toml")
    assert Settings.read(tmp_path / "settings.toml") == settings


def test_a_file_saved_on_windows_is_read(tmp_path):
    (tmp_path / "settings.toml").write_bytes('[roles]\r\n"Prénom" = "Name"\r\n'.encode("utf-8-sig"))
    assert Settings.read(tmp_path / "settings.toml") == Settings({"Prénom": Role.NAME})


def test_options_override_only_what_they_name():
    settings = Settings({"First Name": "name", "zip": "code"}, seed=7, id="key")
    changed = settings.overridden({"first_name": "ignore"}, seed=0, id=None)
    assert changed == Settings({"zip": "code", "first_name": "ignore"}, seed=0, id="key")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed = ", "not valid TOML"),
        ("sead = 1", "unknown setting 'sead'"),
        ("seed = -1", "whole number"),
        ("seed = true", "whole number"),
        ("model = 'best'", "Unknown model 'best'"),
        ("id = 3", "must name a column"),
        ("roles = 'name'", "must map columns"),
        ("[roles]\nzip = 'postcode'", "Unknown role 'postcode' for column 'zip'"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, text, message):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(CorrigoError, match=f"settings.toml.*{message}"):
        Settings.read(tmp_path / "settings.toml")
