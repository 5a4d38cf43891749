from hypothesis import given
from hypothesis import strategies as st

from kubedag_core import limits
from kubedag_core.logs import KeptLog
from kubedag_runner.masking import Masker

SECRETS = ["abcab", "cabbage", "p@ss word\nsecond line of the key"]


@given(st.lists(st.sampled_from([*SECRETS, "ab", "c", " ", "\n", "p@"])), st.integers(1, 9))
def test_no_secret_gets_through_however_the_output_is_cut(pieces, size):
    text, masker = "".join(pieces).encode(), Masker()
    for secret in SECRETS:
        masker.add(secret)
    output = b"".join(masker.feed(text[at : at + size]) for at in range(0, len(text), size)) + masker.flush()
    assert not any(secret.encode() in output for secret in SECRETS)
    assert output == text or b"***" in output


def test_other_spellings_of_a_secret_are_masked():
    masker = Masker()
    masker.add('p@ss"wörd')
    assert masker.feed('u:p%40ss%22w%C3%B6rd@h {"k": "p@ss\\"wörd"}\n'.encode()) == b'u:***@h {"k": "***"}\n'


def test_a_long_log_keeps_both_ends_and_marks_the_cut():
    log = KeptLog()
    for number in range(100_000):
        log.add(b"line %d\n" % number)
    content = log.content()
    assert content.startswith(b"line 0\n") and content.endswith(b"line 99999\n")
    assert b"%d bytes of this log were cut" % (log.size - limits.LOG_HEAD_BYTES - limits.LOG_TAIL_BYTES) in content
