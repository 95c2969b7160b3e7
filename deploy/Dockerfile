FROM node:22-slim AS frontend
WORKDIR /source/frontend
COPY frontend/package.json frontend/package-lock.json ./
RUN npm ci --no-audit --no-fund
COPY frontend ./
RUN npm run build

FROM node:22-slim AS clang
WORKDIR /source
COPY tools/clang/package.json tools/clang/package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund \
    && mkdir /clang \
    && cd node_modules/@yowasp/clang/gen && mv llvm.core.wasm llvm-resources.tar /clang

# The full image has the C compiler.
FROM python:3.11 AS wheel
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY docs docs
COPY tools tools
COPY simcore simcore
COPY classroom classroom
COPY --from=frontend /source/classroom/static/app classroom/static/app
COPY --from=clang /clang simcore/sandbox/clang
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheel .

FROM caddy:2 AS proxy
COPY deploy/Caddyfile /etc/caddy/Caddyfile
# COPY keeps the mode that the clone's umask gave the file.
RUN chmod 644 /etc/caddy/Caddyfile && chown -R 10001:10001 /data /config
USER 10001:10001

FROM python:3.11-slim AS batchlab
COPY deploy/requirements.txt /tmp/
RUN pip install --no-cache-dir --require-hashes --requirement /tmp/requirements.txt
COPY --from=wheel /wheel /tmp/wheel
RUN pip install --no-cache-dir --no-deps /tmp/wheel/*.whl \
    && useradd --uid 10001 --no-create-home batchlab \
    && install -d -o batchlab -g batchlab /data /secrets /cache
USER 10001:10001
WORKDIR /data
ENV BATCHLAB_DATA=/data BATCHLAB_CACHE=/cache BATCHLAB_HOST=0.0.0.0 PYTHONUNBUFFERED=1
EXPOSE 8000 2222
CMD ["batchlab", "serve"]
