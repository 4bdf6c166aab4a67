#!/bin/bash
# Splits a sweep across a Slurm job array. Give it an output folder, then the sweep's own arguments:
#   sbatch --array=1-16 scripts/sweep.sbatch rows cluster.json --vary cluster.gpus=256,512,1024
# The array must be a plain range that starts at 0 or 1. A task that is requeued or submitted again resumes. Then join
# the shards into the rows that a single run gives:
#   (head -qn1 rows/shard-*.csv | head -n1; tail -qn+2 rows/shard-*.csv | sort -t, -k1,1n) > rows.csv
#SBATCH --job-name=flopcast-sweep
#SBATCH --cpus-per-task=8
#SBATCH --time=01:00:00
#SBATCH --requeue
set -euo pipefail

folder=${1:?give an output folder, then the arguments for flopcast sweep}
shift
task=${SLURM_ARRAY_TASK_ID:?submit it with sbatch --array=1-N}
mkdir -p "$folder"
exec "${FLOPCAST:-flopcast}" sweep "$@" --shard "$task/$SLURM_ARRAY_TASK_COUNT" \
  --threads "${SLURM_CPUS_PER_TASK:-1}" --output "$folder/shard-$task.csv"
