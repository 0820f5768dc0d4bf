from archesong.samples import SAMPLE_CALLS
from tests.browser.driver import serve


def test_a_visitors_work_is_private_and_survives_a_reload(visit, tmp_path):
    room = {"ARCHESONG_CLASSROOM": "1", "ARCHESONG_PUBLISHED": str(SAMPLE_CALLS)}
    with serve(tmp_path, **room) as server:
        one = visit(server).open("examples").see("calls (published)").see("Copy to edit")
        assert one.main.get_by_text("Name a local folder").count() == 0
        one.upload("A folder with", SAMPLE_CALLS / "fast triller")
        one.fill("Dataset name", "My own").click("Import").see("8 examples in 1 class")
        one.open("workspace").see("My own").screenshot("classroom")

        other = visit(server, dark=True).open("workspace").see("calls (published)")
        assert "My own" not in other.main.inner_text()
        assert other.main.get_by_role("button", name="Delete").count() == 0
        other.go("Examples").see("Copy to edit").screenshot("classroom-dark", height=1000)
    assert not server.workspace.exists()
