FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore
WORKDIR /source

# For class names in Chinese, Japanese or Korean, in PDF figures.
RUN apt-get update && apt-get install -y --no-install-recommends fonts-noto-cjk && rm -rf /var/lib/apt/lists/*

# Torch's usual Linux build brings 3 GB of CUDA. Only the GPU worker needs that.
ARG GPU=no
RUN if [ "$GPU" = no ]; then pip install --index-url https://download.pytorch.org/whl/cpu torch torchvision; fi
COPY requirements.txt .
RUN pip install -r requirements.txt
COPY . .
RUN pip install --no-deps . && useradd --uid 1000 --home-dir /data laconic && install -d -m 700 -o laconic /data

# Downloaded weights go under the home folder, so they outlive the container too.
ENV LACONIC_DATA_DIR=/data
USER laconic
WORKDIR /data
VOLUME /data
CMD ["gunicorn", "-c", "python:laconic.gunicorn", "--bind", "0.0.0.0:8000"]
