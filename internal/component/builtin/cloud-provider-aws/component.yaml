apiVersion: wedge/v1
kind: Component
name: cloud-provider-aws
summary: The real AWS cloud controller, on a stand-in for EC2. It initializes, taints and deletes Nodes. It takes @VERSION.
namespace: kube-system
cloud: {controller: true}
manifests: [manifests.yaml]
helm:
  chart: charts/aws-cloud-controller-manager
  values:
    image: {tag: "v${version}"}
    args:
      - --v=2
      - --cloud-provider=aws
      - --cloud-config=/etc/aws/cloud.conf
      # The stand-in has no load balancers and no routes.
      - --controllers=cloud-node-controller,cloud-node-lifecycle-controller
      - --leader-elect=false
    # The control plane is no Node here.
    nodeSelector: {node-role.kubernetes.io/control-plane: null, wedge.dev/role: system}
    extraVolumes: [{name: config, configMap: {name: aws-cloud-config}}]
    extraVolumeMounts: [{name: config, mountPath: /etc/aws, readOnly: true}]
