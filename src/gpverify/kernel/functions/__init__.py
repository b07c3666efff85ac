"""All that the kernel knows of each operator, in one record: see `record.Function`."""
