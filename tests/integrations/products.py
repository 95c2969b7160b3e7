"""Where Moodle and Canvas go their own ways. Each rule names the source that it was read from."""

from collections import Counter, defaultdict

from tests.integrations.lms import INSTRUCTOR, Lms

SUBMISSION = "https://canvas.instructure.com/lti/submission"


class Moodle(Lms):
    product, full_marks = "moodle", 100

    def __init__(self, tool):
        super().__init__(tool)
        self.non_editing, self.ended, self.shares_names, self.gradebook = set(), set(), True, {}

    def roster(self):
        """mod/lti/service/memberships lists only current enrolments, with short role names.

        `lti_get_ims_role` asks whether someone may edit the course for the roster, but whether
        they may manage the one activity for a launch. A non-editing teacher may do only the second.
        """
        listed = []
        for name, person in self.people.items():
            edits = INSTRUCTOR in person["roles"] and name not in self.non_editing
            entry = {"user_id": name, "status": "Active", "lis_person_sourcedid": ""}
            entry["roles"] = ["Instructor" if edits else "Learner"]
            if self.shares_names:
                entry |= {"name": person["name"], "email": person.get("email", "")}
            listed += [entry] * (name not in self.ended)
        return listed

    def take(self, score):
        """`save_grade_item` scales to the column, and replaces the feedback even with none."""
        super().take(score)
        given = score.get("scoreGiven") if score["gradingProgress"] == "FullyGraded" else None
        grade = given and given * self.full_marks / score["scoreMaximum"]
        self.gradebook[score["userId"]] = grade, score.get("comment")


class Canvas(Lms):
    product, full_marks = "canvas", 20

    def __init__(self, tool):
        super().__init__(tool)
        self.gradebook, self.attempts, self.comments = {}, Counter(), defaultdict(list)

    def take(self, score):
        """`Lti::IMS::ScoresController` scales, counts attempts and appends each comment."""
        super().take(score)
        who, extension = score["userId"], score.get(SUBMISSION, {})
        is_new = (
            extension.get("new_submission", True) and extension.get("submission_type") != "none"
        )
        self.attempts[who] += is_new and score["activityProgress"] != "Initialized"
        graded = score["gradingProgress"] in ("FullyGraded", "PendingManual")
        given = score.get("scoreGiven") if graded else None
        self.gradebook[who] = given and given * self.full_marks / score["scoreMaximum"]
        self.comments[who] += filter(None, [score.get("comment")])
