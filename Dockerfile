FROM python:3.11-slim-bookworm

COPY pyproject.toml constraints.txt README.md /source/
COPY dialboard /source/dialboard
COPY postmortems /source/postmortems
COPY templates /source/templates
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && rm -r /source \
    && useradd --uid 10001 --no-create-home --home-dir /data dialboard \
    && install --directory --owner dialboard --mode 700 /data

USER 10001
WORKDIR /data
ENV DIALBOARD_HOME=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
CMD ["dialboard", "serve", "--host", "0.0.0.0"]
