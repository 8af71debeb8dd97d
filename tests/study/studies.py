"""Study files, and a participant who goes through one."""

from support.programs import wait_for

FIXED = "[condition near]\ndistance = low\n[condition far]\ndistance = high\nheight = 7.5\n"
ARMS = "".join(f"[condition {arm}]\ncamera = {arm}\n" for arm in ("adaptive", "fixed", "sham"))
QUESTIONS = "[question fun]\ntext = More fun?\n[question calm]\ntext = Calmer?\n"


def study_text(conditions=FIXED, questions=QUESTIONS, **keys):
    usual = {"name": "short", "participants": 2, "pairs": 2, "check": 0, "rest": 0, "tutorial": 0}
    lines = "".join(f"{key} = {value}\n" for key, value in {**usual, **keys}.items())
    return f"[study]\n{lines}{conditions}{questions}"


def write_study(folder, *parts, **keys):
    path = folder / "short.study"
    path.write_text(study_text(*parts, **keys))
    return path


def stations(*names, more=""):
    return "".join(
        f"[station {name}]\ndriver = sim\nspeed = 20\nstudy = short.study\n{more}\n"
        for name in names or ["p1"]
    )


class StudyRequests:
    def __init__(self, daemon, station="p1"):
        self.daemon, self.station = daemon, station

    def game(self, op, **fields):
        return self.daemon.game(op, station=self.station, **fields)

    def operate(self, op, **fields):
        return self.daemon.control(f"study_{op}", station=self.station, **fields)

    def refusal(self, op, endpoint="control", **fields):
        reply = self.daemon.ask(endpoint, f"study_{op}", station=self.station, **fields)
        assert not reply["ok"], reply
        return f"{reply['error']['code']}: {reply['error']['message']}"

    def step(self):
        return self.game("study_step")["step"]

    def begin(self, **fields):
        return self.game("study_begin", step=self.step()["id"], **fields)["step"]

    def done(self, **fields):
        return self.game("study_done", step=self.step()["id"], **fields)["step"]

    def advance(self, choice="first"):
        """Does the current step, and returns the next."""
        step = self.step()
        if step["kind"] == "question":
            return self.done(choice=choice)
        if step["kind"] != "check":
            self.begin()
        if step["kind"] in ("tutorial", "play"):
            return self.done()
        wait_for(lambda: self.step()["id"] != step["id"], f"the end of the {step['kind']}")
        return self.step()

    def advance_to(self, number):
        while (step := self.step())["number"] < number and step["kind"] != "done":
            self.advance()

    def finish(self):
        while self.step()["kind"] != "done":
            self.advance()

    def roster(self):
        rows = self.operate("roster")["roster"]
        return [(row["participant"], row["slot"], row["status"]) for row in rows]
