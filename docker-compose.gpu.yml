# Gives the workers the server's NVIDIA GPU. Add to .env:  COMPOSE_FILE=docker-compose.yml:docker-compose.gpu.yml
services:
  worker:
    build:
      context: .
      args: {GPU: "yes"}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]
