# Takes in photographs from the survey boats, makes thumbnails, and keeps the originals for seven years.
terraform {
  required_version = "~> 1.8"

  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = ">= 5.50, < 6.0"
    }
  }
}

provider "aws" {
  region = "ap-southeast-2"
}

provider "aws" {
  alias  = "archive"
  region = "ap-southeast-4"
}

variable "stage" {
  description = "Which copy of the system this is."
  type        = string
  default     = "trial"

  validation {
    condition     = contains(["trial", "live"], var.stage)
    error_message = "The stage is either trial or live."
  }
}

variable "sizes" {
  description = "Thumbnail widths in pixels, by name."
  type        = map(number)
  default = {
    card    = 320
    preview = 1280
  }
}

variable "harbour_ranges" {
  description = "Networks that the boats upload from."
  type        = list(string)
  default     = ["192.0.2.0/26", "198.51.100.128/25"]
}

locals {
  prefix = "reef-survey-${var.stage}"
  live   = var.stage == "live"
  tags = {
    Project = "reef-survey"
    Owner   = "marine-data"
  }
}

resource "aws_s3_bucket" "originals" {
  bucket        = "${local.prefix}-originals"
  force_destroy = !local.live
  tags          = local.tags
}

resource "aws_s3_bucket" "archive" {
  provider            = aws.archive
  bucket              = "${local.prefix}-archive"
  object_lock_enabled = true
  tags                = merge(local.tags, { Purpose = "disaster recovery" })
}

resource "aws_s3_bucket_lifecycle_configuration" "originals" {
  bucket = aws_s3_bucket.originals.id

  rule {
    id     = "cool-down"
    status = "Enabled"

    transition {
      days          = 45
      storage_class = "STANDARD_IA"
    }

    transition {
      days          = 400
      storage_class = "DEEP_ARCHIVE"
    }

    expiration {
      days = 7 * 365 + 2 # two leap days
    }
  }
}

resource "aws_s3_bucket_policy" "harbour_only" {
  bucket = aws_s3_bucket.originals.id
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Deny"
      Principal = "*"
      Action    = ["s3:PutObject"]
      Resource  = "${aws_s3_bucket.originals.arn}/incoming/*"
      Condition = { NotIpAddress = { "aws:SourceIp" = var.harbour_ranges } }
    }]
  })
}

resource "aws_sqs_queue" "failed" {
  name                      = "${local.prefix}-failed"
  message_retention_seconds = 1209600
}

resource "aws_sqs_queue" "work" {
  name = "${local.prefix}-work"
  # Longer than the function may run, or a photograph is handled twice.
  visibility_timeout_seconds = 540
  sqs_managed_sse_enabled    = true
  redrive_policy = jsonencode({
    deadLetterTargetArn = aws_sqs_queue.failed.arn
    maxReceiveCount     = 4
  })
}

module "role" {
  source   = "./modules/function-role"
  name     = local.prefix
  readable = [aws_s3_bucket.originals.arn]
  queues   = [aws_sqs_queue.work.arn]
}

resource "aws_lambda_function" "thumbnail" {
  for_each = var.sizes

  function_name = "${local.prefix}-${each.key}"
  role          = module.role.arn
  runtime       = "python3.12"
  handler       = "thumbnail.handle"
  filename      = "${path.module}/build/thumbnail.zip"
  timeout       = 90
  memory_size   = each.value > 1000 ? 2048 : 512

  environment {
    variables = {
      WIDTH   = each.value
      QUALITY = "82"
    }
  }
}

resource "aws_lambda_event_source_mapping" "work" {
  for_each = aws_lambda_function.thumbnail

  event_source_arn = aws_sqs_queue.work.arn
  function_name    = each.value.arn
  batch_size       = 5
}

resource "aws_cloudwatch_metric_alarm" "failures" {
  count = local.live ? 1 : 0

  alarm_name          = "${local.prefix}-failures"
  namespace           = "AWS/SQS"
  metric_name         = "ApproximateNumberOfMessagesVisible"
  dimensions          = { QueueName = aws_sqs_queue.failed.name }
  statistic           = "Maximum"
  comparison_operator = "GreaterThanThreshold"
  threshold           = 0
  period              = 300
  evaluation_periods  = 2
  alarm_description   = <<-NOTE
    Photographs could not be read.
      Look in ${aws_sqs_queue.failed.name}, and ask the boat to send them again.
  NOTE
}

resource "aws_s3_bucket_notification" "incoming" {
  bucket = aws_s3_bucket.originals.id

  dynamic "queue" {
    for_each = toset([".jpg", ".tif", ".dng"])

    content {
      queue_arn     = aws_sqs_queue.work.arn
      events        = ["s3:ObjectCreated:*"]
      filter_prefix = "incoming/"
      filter_suffix = queue.value
    }
  }
}

output "functions" {
  description = "Function names by thumbnail size."
  value       = { for size, function in aws_lambda_function.thumbnail : size => function.function_name }
}

output "upload_url" {
  value = "s3://${aws_s3_bucket.originals.bucket}/incoming/"
}

resource "aws_cloudwatch_log_group" "thumbnail" {
  for_each = aws_lambda_function.thumbnail

  name              = "/aws/lambda/${each.value.function_name}"
  retention_in_days = local.live ? 90 : 7
}

moved {
  from = aws_s3_bucket.photos
  to   = aws_s3_bucket.originals
}
