import pytest

from gistrank.text.identifiers import identifier_terms


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("call parseInvoiceHeader()", "pars invoic header"),
        ("HTTPServer sha256", "http server sha 256"),
        ("run it with --dry-run, or -v", "--dry-run -v"),
        ("os.path.is_dir()", "os.path.is_dir is_dir os.path path.is_dir"),
        ("since v3.11.2", "v 3.11.2 3.11"),
        ("A well-known U.S. rule, e.g. for APIs: -5 is 2nd.", ""),
    ],
)
def test_an_identifier_is_read_whole_and_in_parts(text, terms):
    assert identifier_terms(text, "en") == terms.split()
