# Without all four, the controller asks the metadata service which instance it runs on.
apiVersion: v1
kind: ConfigMap
metadata: {name: aws-cloud-config}
data:
  cloud.conf: |
    [Global]
    Region = ${cloud.region}
    VPC = ${cloud.vpc}
    SubnetID = ${cloud.subnet}
    KubernetesClusterID = ${cloud.cluster}
