"""Reading a class list from whatever an LMS, a spreadsheet or a mail program gives."""
