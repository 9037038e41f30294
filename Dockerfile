FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 NUMBA_CACHE_DIR=/home/linkwright/numba LINKWRIGHT_HOME=/data
RUN useradd --create-home --uid 10001 linkwright && install -d -m 700 -o linkwright /data

COPY requirements.txt /source/
RUN pip install -r /source/requirements.txt
COPY . /source
RUN pip install --no-deps /source && rm -r /source

USER linkwright
WORKDIR /home/linkwright
RUN linkwright warm-up

VOLUME /data
EXPOSE 8000
CMD ["linkwright", "serve", "--host", "0.0.0.0"]
