# The same command resumes after any interruption. Oddsbook holds a lock of its own that dies with the run.
nolock: true
rerun-incomplete: true
# The default scheduler starts an integer-programming solver for every round of jobs.
scheduler: greedy
