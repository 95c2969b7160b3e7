from classroom.courses.models.assignments import Assignment, Extension, Terms
from classroom.courses.models.course import AuditEntry, Course, Section
from classroom.courses.models.exercises import CourseExercise, ExerciseVersion
from classroom.courses.models.passing import PassingRule
from classroom.courses.models.people import AccessCode, JoinLink, Membership, Role
from classroom.courses.models.sites import StoredSite
from classroom.courses.models.units import Unit

__all__ = [
    "AccessCode",
    "Assignment",
    "AuditEntry",
    "Course",
    "CourseExercise",
    "ExerciseVersion",
    "Extension",
    "JoinLink",
    "Membership",
    "PassingRule",
    "Role",
    "Section",
    "StoredSite",
    "Terms",
    "Unit",
]
