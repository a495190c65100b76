//! Study files and data files in; checked scenarios, pipelines, jobs and the row schema out.
