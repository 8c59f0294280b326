"""Long work in its own process, so that no click, page change or reload can end it."""

from cfr_app.jobs.job import Job, JobState, inputs_key, jobs_of

__all__ = ["Job", "JobState", "inputs_key", "jobs_of"]
