import stat

import pytest

from tablestream.errors import PlainError
from tablestream.runtime.embedded.data_folder import DataFolder


def test_a_secret_is_generated_once_and_kept_private(tmp_path):
    path = tmp_path / "new" / "my data"
    with DataFolder(path) as folder:
        secret = folder.secret("signing-key")
        assert folder.secret("other") != secret
    with DataFolder(path) as folder:
        assert folder.secret("signing-key") == secret
    assert len(bytes.fromhex(secret)) == 32
    assert stat.S_IMODE(path.stat().st_mode) == 0o700
    assert stat.S_IMODE((path / "secrets" / "signing-key").stat().st_mode) == 0o600


def test_a_second_stack_is_kept_out(tmp_path):
    with DataFolder(tmp_path), pytest.raises(PlainError, match="Another Tablestream is using"), DataFolder(tmp_path):
        pass


@pytest.mark.parametrize("name", ["file", "file/below"])
def test_a_file_is_no_data_folder(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(PlainError, match="as the data folder"), DataFolder(tmp_path / name):
        pass


@pytest.mark.parametrize(("content", "complaint"), [("2\n", "has format 2.*upgrade"), ("?", "damaged")])
def test_a_newer_or_damaged_format_is_refused_and_left_alone(tmp_path, content, complaint):
    (tmp_path / "tablestream.format").write_text(content)
    with pytest.raises(PlainError, match=complaint), DataFolder(tmp_path):
        pass
    assert (tmp_path / "tablestream.format").read_text() == content


def test_an_emptied_secret_is_neither_used_nor_silently_replaced(tmp_path):
    with DataFolder(tmp_path) as folder:
        folder.secret("key")
        (tmp_path / "secrets" / "key").write_text("\n")
        with pytest.raises(PlainError, match="is empty"):
            folder.secret("key")


def test_a_secrets_name_cant_lead_out_of_the_folder(tmp_path):
    with DataFolder(tmp_path) as folder, pytest.raises(ValueError, match="can't name a secret"):
        folder.secret("../key")
