"""What Cypher and BI users reach: the job queue and the SQL views."""
