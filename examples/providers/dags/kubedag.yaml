image: localhost/kubedag-providers:dev
