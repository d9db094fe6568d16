from threading import Event

import pytest

from medclust_gui.cluster.settings import ClusterSettings
from medclust_gui.jobs.cache import StageCache
from medclust_gui.jobs.crash_log import log_crash
from medclust_gui.jobs.errors import Cancelled, FileError, UserError
from medclust_gui.jobs.files import staged
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import Progress


def test_parts_of_progress_nest_and_a_stop_ends_the_work():
    seen, stop = [], Event()
    progress = Progress(lambda done, _: seen.append(done), stop).part(0.5, 1).part(0, 0.5)
    assert thread_map(abs, [-1, -2], progress) == [1, 2]
    assert seen == [0.625, 0.75]
    stop.set()
    with pytest.raises(Cancelled):
        thread_map(abs, [-1], progress)


def test_a_stage_is_redone_only_for_other_inputs():
    cache, counter = StageCache(), iter(range(9))
    assert [cache.get("stage", inputs, lambda: next(counter)) for inputs in "aaba"] == [0, 0, 1, 2]


@pytest.mark.parametrize("bad", [{"clusters": 0}, {"fuzzifier": 1.0}, {"delta": float("nan")}, {"algorithm": "som"}])
def test_settings_outside_their_range_are_refused(bad):
    with pytest.raises(UserError, match="must be"):
        ClusterSettings(**bad)


def test_a_folder_appears_only_when_complete(tmp_path):
    with pytest.raises(Cancelled), staged(tmp_path / "case") as draft:
        draft.mkdir()
        raise Cancelled
    assert not list(tmp_path.iterdir())
    with pytest.raises(FileError, match="could not be written"), staged(tmp_path / "absent" / "case"):
        pass


def test_the_crash_log_holds_no_message_or_path(private_home):
    try:
        try:
            (private_home / "Testperson.dcm").read_bytes()
        except OSError as error:
            raise KeyError("Testperson") from error
    except KeyError as error:
        log_crash(error)
    logged = (private_home / "logs" / "errors.log").read_text(encoding="utf-8")
    assert "KeyError" in logged and "FileNotFoundError" in logged and "read_bytes" in logged
    assert "Testperson" not in logged and "/" not in logged
