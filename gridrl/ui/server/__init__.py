"""What all visitors share: the cache, the jobs and the process."""
