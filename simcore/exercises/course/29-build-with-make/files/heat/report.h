void report(double middle);
