from classroom.labs.models.injections import Delivery, SentInjection
from classroom.labs.models.journal import Blob, Checkpoint, Step
from classroom.labs.models.labs import Attempt, Lab, ProvenVariant
from classroom.labs.models.records import JobRecord, MistakeRecord

__all__ = [
    "Attempt",
    "Blob",
    "Checkpoint",
    "Delivery",
    "JobRecord",
    "Lab",
    "MistakeRecord",
    "ProvenVariant",
    "SentInjection",
    "Step",
]
