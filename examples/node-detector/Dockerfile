# docker build -t node-detector examples/node-detector
# faultyard run -d docker:node-detector
ARG BASE=node:22-slim
FROM $BASE
COPY detect.js /detect.js
CMD ["node", "/detect.js"]
