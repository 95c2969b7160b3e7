"""What only a simulator can show a student: the plan, reasons, and what would happen if."""
