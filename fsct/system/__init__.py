"""What fsct needs of the machine: its disk, its cores, and what is installed on it."""
