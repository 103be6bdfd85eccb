# The workload's two nodes, on a slower link that loses one of the client's read requests.
nodes:
  client: {device: connectx3}
  server: {device: connectx3}
fabric: {link: qdr}
faults:
  - drop: {from: client, packet: read_request, nth: 10}
