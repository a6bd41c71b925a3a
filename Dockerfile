FROM python:3.11-slim

# `--build-arg EXTRAS=` leaves out torch, for an image several GB smaller that runs the default model only.
ARG EXTRAS=models

COPY pyproject.toml constraints.txt README.md /src/
COPY gistrank /src/gistrank
RUN pip install --no-cache-dir --constraint /src/constraints.txt "/src${EXTRAS:+[$EXTRAS]}" \
    && rm -r /src \
    && useradd --create-home --uid 1000 gistrank \
    && install -d -o gistrank -g gistrank /models

USER gistrank
WORKDIR /home/gistrank
ENV HF_HOME=/models PYTHONUNBUFFERED=1
CMD ["gistrank", "--help"]
