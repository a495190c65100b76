# A coordinator and any number of workers, on a network that reaches nothing else:
#   FOLDER=$PWD STUDY=quickstart.toml OWNER=$(id -u):$(id -g) \
#       docker compose -f docker/compose.yaml up --scale worker=4
# The results go to FOLDER/results/compose, or to FOLDER/$OUT.

x-common: &common
  image: ${IMAGE:-skewlab}
  user: ${OWNER:-1000:1000}
  volumes:
    - &folder
      type: bind
      source: ${FOLDER:?set FOLDER to the absolute path of the folder with the study}
      target: /study
  read_only: true
  tmpfs: /tmp
  cap_drop: [ALL]

services:
  # The join file of a finished run would send workers home before an edited study is read.
  reset:
    <<: *common
    entrypoint: [sh, -c, 'if grep -qs "^complete = true" "$$0"; then rm "$$0"; fi']
    command: ["${OUT:-results/compose}/join.toml"]

  coordinator:
    <<: *common
    command:
      - serve
      - ${STUDY:?set STUDY to the study file, relative to FOLDER}
      - --out=${OUT:-results/compose}
      - --bind=0.0.0.0
      - --advertise=coordinator
      - --threads=0
      - --lease=${LEASE:-30}
    restart: on-failure:3
    depends_on:
      reset: { condition: service_completed_successfully }

  worker:
    <<: *common
    command: [work, "${OUT:-results/compose}/join.toml", "--threads=${THREADS:-1}"]
    # Only for the join file: the study and its data come from the coordinator.
    volumes:
      - <<: *folder
        read_only: true
    restart: on-failure:3
    depends_on: [coordinator]

networks:
  default:
    internal: true
