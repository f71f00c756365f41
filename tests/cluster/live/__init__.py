"""Scenarios in a cluster where Jobs, CronJobs and Argo workflows really run."""
