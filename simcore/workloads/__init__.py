"""Where jobs come from: traces, generators and scripted load."""
