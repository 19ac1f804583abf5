package scenarios

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubewedge/wedge/infra"
	"github.com/kubewedge/wedge/internal/model/condition"
	"github.com/kubewedge/wedge/internal/model/history"
)

// A Target picks a node in one of five ways.
type Target struct {
	// Hosting is a workload. It means the same node throughout a trial: the one
	// that ran the workload when a step first asked.
	Hosting string `yaml:"hosting,omitempty"`
	// NotHosting is a workload, and means a worker that does not run it and, if there is one, never has.
	// It too means the same node throughout.
	NotHosting string `yaml:"notHosting,omitempty"`
	// HostingPod picks a pod, and means the node that it was on when a step first asked.
	HostingPod *Choice `yaml:"hostingPod,omitempty"`
	// Node is GROUP-N.
	Node string `yaml:"node,omitempty"`
	// SelectedBy is a claim whose selected-node annotation names the node.
	SelectedBy string `yaml:"selectedBy,omitempty"`
}

// check is also that of a step which embeds a Target and has none of its own.
func (t Target) check(v *validator, at string) {
	switch t {
	case Target{}:
		v.fail(at, "name a node with hosting, notHosting, hostingPod, node or selectedBy")
	case Target{Hosting: t.Hosting}:
		v.known(at+".hosting", "workload", t.Hosting, v.workloads)
	case Target{NotHosting: t.NotHosting}:
		v.known(at+".notHosting", "workload", t.NotHosting, v.workloads)
	case Target{HostingPod: t.HostingPod}:
		pick{kind: "pod", Choice: *t.HostingPod}.check(v, at+".hostingPod")
		if reads := condition.ReadsOf(t.HostingPod.Where); t.HostingPod.Namespace != "" || reads.Surveyed() {
			v.fail(at+".hostingPod", "can name no namespace, and read no mounts, disks or objects of other kinds")
		}
	case Target{Node: t.Node}:
		v.node(at+".node", t.Node)
	case Target{SelectedBy: t.SelectedBy}:
		v.knownClaim(at+".selectedBy", t.SelectedBy)
	default:
		v.fail(at, "give only one of hosting, notHosting, hostingPod, node and selectedBy")
	}
}

// find names a target's node.
func (in *Injector) find(target Target) (string, error) {
	switch {
	case target.Hosting != "":
		return in.host(target.Hosting)
	case target.NotHosting != "":
		return in.sameNode("not "+target.NotHosting, func() ([]string, error) { return in.notHosting(target.NotHosting) })
	case target.HostingPod != nil:
		pod := *target.HostingPod
		return in.sameNode(fmt.Sprintf("%#v", pod), func() ([]string, error) { return in.hostingPod(pod) })
	case target.SelectedBy != "":
		claim := history.Look(in.History, func(v *history.View) *corev1.PersistentVolumeClaim {
			return v.Claim(target.SelectedBy)
		})
		if claim == nil || claim.Annotations[condition.SelectedNode] == "" {
			return "", fmt.Errorf("claim %s has no selected node", target.SelectedBy)
		}
		return claim.Annotations[condition.SelectedNode], nil
	}
	node, err := in.Node(target.Node)
	return node.Name, err
}

// sameNode gives one answer to a question throughout a trial, so that later steps can name a node that has died.
func (in *Injector) sameNode(question string, candidates func() ([]string, error)) (string, error) {
	if node, ok := in.hosts[question]; ok {
		return node, nil
	}
	nodes, err := candidates()
	if err != nil {
		return "", err
	}
	nodes = slices.Compact(slices.Sorted(slices.Values(nodes)))
	in.hosts = lo.Assign(in.hosts, map[string]string{question: nodes[in.Random.IntN(len(nodes))]})
	return in.hosts[question], nil
}

// host falls back on the node of the workload's last pod, if it has none now.
func (in *Injector) host(workload string) (string, error) {
	return in.sameNode(workload, func() ([]string, error) {
		now, ever := in.nodesOf(workload)
		if len(ever) == 0 {
			return nil, fmt.Errorf("no node is hosting workload %s", workload)
		}
		return lo.CoalesceSliceOrEmpty(now, ever[:1]), nil
	})
}

// nodesOf lists the nodes that run a workload, and all that ever have, the latest first.
func (in *Injector) nodesOf(workload string) (now, ever []string) {
	in.History.Read(func(v *history.View, _ time.Duration) {
		for _, pod := range v.PodsOf(workload) {
			if pod.DeletionTimestamp == nil {
				now = append(now, pod.Spec.NodeName)
			}
		}
		for _, pod := range v.EveryPod() {
			if pod.Labels[history.LabelWorkload] == workload {
				ever = append(ever, pod.Spec.NodeName)
			}
		}
	})
	return lo.Compact(now), lo.Compact(ever)
}

func (in *Injector) notHosting(workload string) ([]string, error) {
	now, ever := in.nodesOf(workload)
	free := lo.FilterMap(in.Workers(""), func(node infra.Node, _ int) (string, bool) {
		return node.Name, !slices.Contains(now, node.Name) && node.Name != in.hosts[workload]
	})
	if len(free) == 0 {
		return nil, fmt.Errorf("every worker is hosting workload %s", workload)
	}
	return lo.CoalesceSliceOrEmpty(lo.Without(free, ever...), free), nil
}

func (in *Injector) hostingPod(choice Choice) ([]string, error) {
	var pods []*unstructured.Unstructured
	for _, pod := range history.Look(in.History, func(v *history.View) []*corev1.Pod { return v.Pods.Sorted() }) {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
		if err == nil && pod.Spec.NodeName != "" {
			object := &unstructured.Unstructured{Object: fields}
			object.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
			pods = append(pods, object)
		}
	}
	// Only the placeholders of the class under test ask the cluster, and they do not pick pods.
	chosen, err := in.chooseAmong(context.Background(), pick{kind: "pod", Choice: choice}, pods)
	if err != nil {
		return nil, err
	}
	return []string{textAt(chosen[0], "spec", "nodeName")}, nil
}

// findToDisrupt is find for a step that disrupts the node, which a shared cluster may forbid.
func (in *Injector) findToDisrupt(ctx context.Context, target Target) (string, error) {
	node, err := in.find(target)
	if err != nil {
		return "", err
	}
	return node, in.mayDisrupt(ctx, node)
}

func (in *Injector) mayDisrupt(ctx context.Context, node string) error {
	if tenant, ok := in.Cluster.(infra.Tenant); ok {
		return tenant.WillDisrupt(ctx, node)
	}
	return nil
}
