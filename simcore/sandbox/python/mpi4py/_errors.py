"""MPI's errors, with Open MPI's numbers."""

_CLASSES = """BUFFER COUNT TYPE TAG COMM RANK REQUEST ROOT GROUP OP TOPOLOGY DIMS ARG UNKNOWN
TRUNCATE OTHER INTERN IN_STATUS PENDING ACCESS AMODE ASSERT BAD_FILE BASE CONVERSION DISP
DUP_DATAREP FILE_EXISTS FILE_IN_USE FILE INFO_KEY INFO_NOKEY INFO_VALUE INFO IO KEYVAL LOCKTYPE NAME
NO_MEM NOT_SAME NO_SPACE NO_SUCH_FILE PORT QUOTA READ_ONLY RMA_CONFLICT RMA_SYNC SERVICE SIZE SPAWN
UNSUPPORTED_DATAREP UNSUPPORTED_OPERATION WIN"""
CODES = {f"ERR_{name}": code for code, name in enumerate(_CLASSES.split(), 1)}
CODES |= {"SUCCESS": 0, "ERR_RMA_RANGE": 68, "ERR_RMA_SHARED": 71}


class MPIError(RuntimeError):
    """Its text starts with the name of its class."""

    def Get_error_string(self):
        return str(self)

    def Get_error_class(self):
        return CODES.get(str(self).partition(":")[0].removeprefix("MPI_"), CODES["ERR_UNKNOWN"])

    Get_error_code = Get_error_class
    error_string = property(Get_error_string)
    error_class = error_code = property(Get_error_class)


def Get_error_class(errorcode):
    return errorcode
