# See docs/deployment.md. Settings come from the environment, or from a file named .env beside this one.
name: picsom

x-picsom: &picsom
  build: .
  init: true
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-photos: &photos
  type: bind
  source: ${PHOTOS:?Set PHOTOS to the folder of pictures}
  target: /photos
  read_only: true
  bind:
    create_host_path: false

services:
  app:
    <<: *picsom
    environment:
      PICSOM_PASSWORD: ${PICSOM_PASSWORD:?Set PICSOM_PASSWORD, which the login page asks for}
      PICSOM_API_TOKEN: ${PICSOM_API_TOKEN:-}
      PICSOM_ALLOWED_HOSTS: ${PICSOM_ALLOWED_HOSTS:-}
      PICSOM_ROOT_PATH: ${PICSOM_ROOT_PATH:-}
      FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1}
      PICSOM_SCHEDULER: ${PICSOM_SCHEDULER:-}
      PICSOM_DATABASE_URL: postgresql+psycopg://picsom@database/picsom
      # Not in the URL, where some characters would need escaping.
      PGPASSWORD: &database-password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD, for the database}
    ports: ["${PUBLISH:-127.0.0.1:8000}:8000"]
    volumes: [*photos, "library:/library", "cache:/cache"]
    networks: [default, database, cluster]
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: picsom
      POSTGRES_PASSWORD: *database-password
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [database]
    healthcheck:
      # Over TCP, because the server that first sets up the database answers on its socket alone.
      test: [CMD, pg_isready, --host, localhost, --username, picsom]
      interval: 5s
      retries: 12

  scheduler:
    <<: *picsom
    profiles: [cluster]
    command: [dask, scheduler, --no-dashboard, --dashboard-address, ":8787"]
    volumes: ["cache:/cache"]
    networks: [cluster]
    healthcheck: &dask-health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://localhost:8787/health', timeout=5)"]
      interval: 10s

  worker:
    <<: *picsom
    profiles: [cluster]
    command: [dask, worker, "tcp://scheduler:8786", --nthreads, "1", --no-dashboard, --dashboard-address, ":8787"]
    deploy:
      replicas: ${WORKERS:-2}
    # Workers cannot reach the internet. They find the model in the cache, where the app puts it.
    volumes: [*photos, "cache:/cache"]
    networks: [cluster]
    healthcheck: *dask-health
    depends_on:
      scheduler:
        condition: service_healthy

networks:
  database:
    internal: true
  # Dask runs whatever it is sent, so nothing outside may reach it.
  cluster:
    internal: true

volumes:
  library:
  database:
  cache:
