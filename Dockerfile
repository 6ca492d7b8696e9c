FROM python:3.12-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/picsom UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
# The extras heic and tagged are left out by default, because their wheels are under the GPL.
ARG EXTRAS="--extra postgres --extra cluster --extra raw"
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project $EXTRAS
COPY . .
RUN uv sync --frozen --no-dev --no-editable $EXTRAS

FROM python:3.12-slim
# A new volume takes the owner of the directory that it is mounted on.
RUN useradd --uid 1000 --create-home picsom && install -d -o picsom -g picsom /library /cache /photos
COPY --from=build /opt/picsom /opt/picsom
ENV PATH=/opt/picsom/bin:$PATH \
    PICSOM_LIBRARY=/library \
    PICSOM_HOST=0.0.0.0 \
    XDG_CACHE_HOME=/cache \
    NUMBA_CACHE_DIR=/cache/numba
USER picsom
VOLUME /library /cache
EXPOSE 8000
# Static files are all that is served without a login.
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://localhost:8000/static/css/theme.css')"]
CMD ["picsom", "serve", "/photos"]
